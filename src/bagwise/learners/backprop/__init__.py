"""Online back-propagation for many networks at once, in vector registers."""
