"""What a dashboard shows of cases. It only reads; they change in `cases`."""
