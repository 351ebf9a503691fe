# yaml-language-server: $schema=study.schema.json
# The example study. Its answers are synthetic: no person gave them.
format: 1
title: Predicting Interest in Buying Raw Nuts
note: The data in this example are synthetic. No person gave these answers.

data:
  path: data/raw/nuts.csv
  id: respondent

# Each scale is the sum of three answers from 1 to 5.
scales:
  BuyRaw: {label: Interest in buying, items: [buy_chestnut, buy_pecan, buy_walnut], range: [1, 5]}
  Price: {items: [price_chestnut, price_pecan, price_walnut], range: [1, 5]}
  Quality: {items: [quality_chestnut, quality_pecan, quality_walnut], range: [1, 5]}
  Taste: {items: [taste_chestnut, taste_pecan, taste_walnut], range: [1, 5]}
  LocGrown: {label: Local origin, items: [local_chestnut, local_pecan, local_walnut], range: [1, 5]}
  PrepEase: {label: Ease of preparation, items: [prep_chestnut, prep_pecan, prep_walnut], range: [1, 5]}
  Nutrition: {items: [nutrition_chestnut, nutrition_pecan, nutrition_walnut], range: [1, 5]}

models:
  buy_raw:
    outcome: BuyRaw
    blocks:
      Product characteristics: [Price, Quality, Taste]
      Other considerations: [LocGrown, PrepEase, Nutrition]
    selection: {methods: [backward, forward]}
