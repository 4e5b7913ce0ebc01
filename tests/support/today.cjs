// End dates are counted from a day before the first of them, so that no test's output depends on the day that it runs.
process.env.TALOS_FLEET_AS_OF = "2024-01-01";
