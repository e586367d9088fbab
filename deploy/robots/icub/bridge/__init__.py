"""The process that holds YARP. It runs under conda's Python, and imports only YARP and the standard library."""
