"""`firesteel profile`. A module for each engine makes a `model.Profile`; the advice and the page know only that."""
