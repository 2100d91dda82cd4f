"""Group features: what members contribute, summed in cells, and the P/G and G/G ranking that reads them."""
