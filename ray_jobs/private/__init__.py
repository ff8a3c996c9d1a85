"""A one-machine Ray cluster that lives exactly as long as the command that starts it.

    command ──pipe──> keeper ──> head ──> Ray's processes and workers
                      └────────── a POSIX session of their own ─────┘

The kernel closes the pipe however the command ends, SIGKILL included. The keeper then kills its
session and removes the cluster's folder. The terminal's signals reach only the command.
"""
