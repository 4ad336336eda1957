// hiprtc has this built in.
