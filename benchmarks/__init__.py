"""Each module measures one topic, beside its peer in the same process."""
