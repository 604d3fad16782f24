firesteel_library(plan PUBLIC firesteel_common)
