"""Readers and writers of external file formats: GarmentCode's files, and measurements."""
