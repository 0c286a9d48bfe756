"""Whether a study's samples are sound: failed, copied, noisy or swapped. See docs/samples.md."""
