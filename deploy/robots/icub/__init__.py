"""iCub over YARP: its driver, the bridge that holds YARP, and its stand-in."""
