"""From logs in any number of files to channels: which are private, the order of their messages, their documents."""
