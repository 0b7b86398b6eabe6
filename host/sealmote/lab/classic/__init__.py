"""The host's side of the classic profile: the key server, and the observer's half."""
