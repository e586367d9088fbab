"""A receptionist on a screen: a figure on the kiosk's page, with this computer's webcam, microphone and speaker."""
