"""Find posts, compile each one, cache the results and write the site."""
