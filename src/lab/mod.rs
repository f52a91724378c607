//! The one door through which code is run: variants, trials and units.
