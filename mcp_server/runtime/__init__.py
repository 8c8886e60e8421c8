"""How the server runs calls: jobs, worker processes and access control."""
