"""A user study: its file, its orders, its participants' data, and running it on the kiosk."""
