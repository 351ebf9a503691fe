# Writes survey.csv, a made-up survey, and expected.json, the answers of R's own packages for it.
# Run from this folder: Rscript generate.R
# Needs car, clubSandwich, emmeans, jsonlite, leaps, lmtest, psych, pwr and sandwich.
set.seed(20)
n <- 90
d <- data.frame(school = rep(1:15, 6), x = round(rnorm(n, 50, 10), 1), z = round(rexp(n) + 1, 2), noise = round(rnorm(n), 2),
  site = sample(c("east", "north", "west"), n, TRUE), sex = sample(c("f", "m"), n, TRUE), w = round(runif(n, .5, 3), 2), wave = sample(n))
d$y <- round(with(d, 20 + .3 * x - 2 * z + .15 * (x - 50) * (z - 2) + 3 * (site == "north") + rnorm(15)[school] + rnorm(n, 0, 2 + z)), 2)
trait <- rnorm(n)
for (i in 1:4) d[[paste0("q", i)]] <- pmin(5, pmax(1, round(3 + trait * c(1, -1, 1, 1)[i] + rnorm(n, 0, .8))))
d$gappy <- ifelse(d$x > 58, NA, round(d$noise + d$z + rnorm(n), 2))
d$patchy <- ifelse(runif(n) < .15, NA, round(d$x / 10 + rnorm(n), 2))
write.csv(d, "survey.csv", row.names = FALSE, na = "")

flat <- function(x) unname(as.vector(x))
tested <- function(m, v, df) {
  table <- lmtest::coeftest(m, v, df)
  list(b = flat(table[, 1]), se = flat(table[, 2]), p = flat(table[, 4]), ci_low = flat(lmtest::coefci(m, vcov. = v, df = df)[, 1]),
    site_f = car::linearHypothesis(m, c("sitenorth", "sitewest"), vcov. = v)$F[2])
}
m <- lm(y ~ x + z + site, d)
mw <- update(m, weights = w)
out <- list(errors = list(
  classical = tested(m, vcov(m), 85), hc1 = tested(m, sandwich::vcovHC(m, "HC1"), 85), hc3 = tested(m, sandwich::vcovHC(m, "HC3"), 85),
  cluster = tested(m, sandwich::vcovCL(m, ~school, type = "HC1"), 14), precision = tested(mw, vcov(mw), 85),
  sampling = tested(mw, sandwich::vcovHC(mw, "HC1"), 85), sampling_cluster = tested(mw, sandwich::vcovCL(mw, ~school, type = "HC1"), 14)))

left_out <- sapply(1:15, function(g) coef(update(m, subset = school != g)) - coef(m))
# CR2 with Satterthwaite's df, and Hotelling's approximation for the joint test, in six clusters.
few <- d$school %% 6
cr2 <- clubSandwich::vcovCR(m, few, "CR2")
singly <- clubSandwich::coef_test(m, cr2)
jointly <- clubSandwich::Wald_test(m, clubSandwich::constrain_zero(4:5), cr2, test = "HTZ")
out$cr2 <- list(se = flat(singly$SE), df = flat(singly$df_Satt), p = flat(singly$p_Satt),
  joint = c(jointly$Fstat, jointly$df_denom, jointly$p_val))
out$cluster_jackknife_se <- flat(sqrt(14 / 15 * rowSums(left_out^2)))
between <- anova(lm(resid(m) ~ factor(d$school)))[["Mean Sq"]]
out$icc <- (between[1] - between[2]) / (between[1] + 5 * between[2])

out$fit <- list(r2 = summary(m)$r.squared, adj_r2 = summary(m)$adj.r.squared, aic = AIC(m), bic = BIC(m), step_aic = extractAIC(m)[2],
  weighted_aic = AIC(mw), vif = flat(car::vif(m)[, 1]), ss = anova(m)[1:3, "Sum Sq"], f_sequential = anova(m)[1:3, "F value"],
  partial_x = cor(resid(lm(y ~ z + site, d)), resid(lm(x ~ z + site, d))), part_x = cor(d$y, resid(lm(x ~ z + site, d))),
  f_change = anova(lm(y ~ x, d), m)$F[2])

pair <- function(h) flat(c(h$statistic, h$p.value))
twice <- rbind(d, transform(d, y = rev(y)))
out$tests <- list(reset = pair(lmtest::resettest(m)), breusch_pagan = pair(lmtest::bptest(m)), shapiro_wilk = pair(shapiro.test(resid(m))),
  durbin_watson = pair(lmtest::dwtest(m, order.by = d$wave, alternative = "two.sided", iterations = 200)),
  durbin_watson_large = pair(lmtest::dwtest(update(m, data = twice), alternative = "two.sided")),
  levene = flat(unlist(car::leveneTest(resid(m), factor(d$site))[1, 2:3])),
  curvature_z = flat(unlist(anova(m, update(m, . ~ . + I(z^2)))[2, 5:6])),
  robust_reset_f = { f <- fitted(m); bigger <- lm(y ~ x + z + site + I(f^2) + I(f^3), d)
    lmtest::waldtest(m, bigger, vcov = sandwich::vcovHC(bigger, "HC3"))$F[2] })

out$cases <- list(studentized = flat(rstudent(m)), leverage = flat(hatvalues(m)), cooks_d = flat(cooks.distance(m)), dffits = flat(dffits(m)),
  dfbetas_z = flat(dfbetas(m)[, "z"]), mahalanobis = { x <- model.matrix(m)[, -1]; flat(mahalanobis(x, colMeans(x), cov(x))) },
  weighted_cooks_d = flat(cooks.distance(mw)))

means <- emmeans::emmeans(m, "site")
out$means <- list(mean = summary(means)$emmean, se = summary(means)$SE, p_holm = summary(pairs(means, adjust = "holm"))$p.value)
slopes <- function(formula, at) summary(emmeans::emtrends(lm(formula, d), names(at), "x", at = at))
probes <- mean(d$z) + -1:1 * sd(d$z)
out$slopes <- list(two_way = with(slopes(y ~ x * z + site, list(z = probes)), list(b = x.trend, se = SE)),
  three_way = with(slopes(y ~ x * z * sex, list(z = probes, sex = c("f", "m"))), list(b = x.trend, se = SE)))
new <- data.frame(x = 55, z = 2, site = "west")
out$prediction <- flat(c(predict(m, new, interval = "confidence"), predict(m, new, interval = "prediction")[, 2:3]))
out$equal_slopes_f <- car::linearHypothesis(m, "x = z")$F[2]
out$equal_betas_f <- car::linearHypothesis(lm(scale(y) ~ scale(x) + scale(z) + site, d), "scale(x) = scale(z)")$F[2]
grouped <- lm(y ~ (x + z) * sex, d)
out$groups <- list(overall = anova(lm(y ~ x + z + sex, d), grouped)$F[2], x = summary(grouped)$coefficients["x:sexm", 3]^2,
  female_b = flat(coef(lm(y ~ x + z, d, sex == "f"))))

wide <- lm(y ~ x + z + noise + site + sex + w, d)
path <- function(search) gsub(" ", "", search$anova$Step[-1])
out$selection <- list(backward = path(step(wide, trace = 0)),
  forward = path(step(lm(y ~ 1, d), formula(wide), direction = "forward", trace = 0, k = log(n))))
best <- summary(leaps::regsubsets(y ~ x + z + noise + w + wave, d))
out$subsets <- list(cp = best$cp, adj_r2 = best$adjr2)
orders <- list(1:3, c(1, 3, 2), c(2, 1, 3), c(2, 3, 1), c(3, 1, 2), 3:1)
shares <- sapply(orders, function(o) { terms <- c("x", "z", "site")[o]; anova(lm(reformulate(terms, "y"), d))[c("x", "z", "site"), "Sum Sq"] })
out$lmg <- rowMeans(shares) / sum((d$y - mean(d$y))^2)

out$power <- list(f2 = uniroot(function(f2) pwr::pwr.f2.test(4, 85, f2)$power - .8, c(.001, 1), tol = 1e-12)$root,
  n = ceiling(pwr::pwr.f2.test(4, f2 = .15, power = .8)$v) + 5)

items <- transform(d[paste0("q", 1:4)], q2 = 6 - q2)
reliability <- psych::alpha(items)
out$alpha <- list(alpha = reliability$total$raw_alpha, item_rest = reliability$item.stats$r.drop, dropped = reliability$alpha.drop$raw_alpha,
  ci = flat(unlist(reliability$feldt[c("lower.ci", "upper.ci")])))
omega <- function(weights) {
  covariance <- cov.wt(items, weights)$cov
  fit <- factanal(covmat = covariance, factors = 1, control = list(opt = list(factr = 100)))
  common <- sum(fit$loadings * sqrt(diag(covariance)))^2
  common / (common + sum(fit$uniquenesses * diag(covariance)))
}
out$omega <- list(plain = omega(rep(1, n)), weighted = omega(d$w), counted = omega(d$school))
out$spearman_brown <- psych::alpha(items[1:2])$total$std.alpha
# psych divides the covariance by n - 1, and Mardia by n.
mardia <- psych::mardia(d[c("y", "x", "z")], plot = FALSE)
out$mardia <- c(mardia$b1p * (n / (n - 1))^3, mardia$b2p * (n / (n - 1))^2)

# Little's statistic, with the likelihood maximised directly and not by EM.
gaps <- scale(as.matrix(d[c("y", "gappy", "patchy")]))
patterns <- split(seq_len(n), apply(is.na(gaps), 1, paste, collapse = ""))
over_patterns <- function(theta, f) {
  root <- diag(3); root[upper.tri(root, TRUE)] <- theta[-(1:3)]
  sum(sapply(patterns, function(rows) { seen <- !is.na(gaps[rows[1], ])
    f(gaps[rows, seen, drop = FALSE], theta[1:3][seen], crossprod(root)[seen, seen, drop = FALSE]) }))
}
deviance <- function(theta) over_patterns(theta, function(x, mu, sigma) sum(mahalanobis(x, mu, sigma)) + nrow(x) * log(det(sigma)))
best <- optim(c(0, 0, 0, 1, 0, 1, 0, 0, 1), deviance, method = "BFGS", control = list(reltol = 1e-15, ndeps = rep(1e-5, 9)))$par
out$little <- over_patterns(best, function(x, mu, sigma) nrow(x) * mahalanobis(colMeans(x), mu, sigma))
out$welch_p <- t.test(d$y ~ complete.cases(gaps))$p.value

bca <- boot::boot(d, function(d, i) { fit <- lm(y ~ x + z, d[i, ]); c(coef(fit)["z"], summary(fit)$r.squared) }, 20000)
out$bca <- lapply(1:2, function(i) boot::boot.ci(bca, type = "bca", index = i, L = boot::empinf(bca, index = i, type = "jack"))$bca[4:5])
jsonlite::write_json(out, "expected.json", auto_unbox = TRUE, digits = I(13), pretty = 1)
