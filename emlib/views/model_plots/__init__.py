"""Parts of data plots that several model families share."""
