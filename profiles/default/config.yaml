# Rules hand their work to warm worker processes, so Snakemake itself needs only threads.
force-use-threads: true
scheduler: greedy
# Weighing every waiting job at each step would take time in the square of the number of models.
scheduler-subsample: 24
# The default of 100 a second would hold back a study of many small models.
max-jobs-per-timespan: 10000/1s
# Fingerprints decide what is out of date, so Snakemake need only look at what is there.
rerun-triggers: [mtime]
# regpipe holds a lock that ends with its process, and every file appears whole or not at all.
nolock: true
rerun-incomplete: true
