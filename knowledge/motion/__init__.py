"""Body motion for conversation: a roadmap of postures, a discriminator, an input-output HMM and free energy."""
