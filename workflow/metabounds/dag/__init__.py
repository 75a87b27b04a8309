"""What the rules need to describe jobs: file names, slices of the config, code digests."""
