"""The words of what the office prints and mails for visitors."""
