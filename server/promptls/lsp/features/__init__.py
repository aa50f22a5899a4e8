"""Each file translates between the protocol and one feature of `promptls.ide`."""
