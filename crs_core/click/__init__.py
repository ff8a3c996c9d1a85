"""CLICK (Yang et al., EACL 2023): recommend, and explain."""
