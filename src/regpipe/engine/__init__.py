"""What the Snakemake rules need: a plan, a store and warm workers."""
