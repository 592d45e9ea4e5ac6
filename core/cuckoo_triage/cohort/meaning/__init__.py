"""What a cohort's owner meant, as far as its values and names tell."""
