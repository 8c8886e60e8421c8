"""Fittings on disk: their records, their files, and the migration of earlier formats."""
