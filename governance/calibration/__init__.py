"""What reviewers' decisions say about the detector: approval rates, learnt bases and labelled sets."""
