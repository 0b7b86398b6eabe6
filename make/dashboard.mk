.PHONY: dashboard-benchmark dashboard-picture

dashboard-benchmark: setup ## time the dashboard's answers on a year of readings, and on 1,000 nodes
	$(BIN)/python benchmarks/dashboard.py

dashboard-picture: setup node-runtimes ## make docs/home/dashboard.png from the demo
	$(BIN)/python tools/dashboard_picture.py
