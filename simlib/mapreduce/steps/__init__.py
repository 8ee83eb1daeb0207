"""What the workers run. Each module is one job: `mapper(plan, record)`, and perhaps `reducer(plan, records)`."""
