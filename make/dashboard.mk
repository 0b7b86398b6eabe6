.PHONY: dashboard-benchmark dashboard-picture

dashboard-benchmark: setup ## time listing, charts and a day's export, on a store and on ten times that
	$(BIN)/python benchmarks/dashboard.py

dashboard-picture: setup node-runtimes ## make docs/home/dashboard.png from the demo
	$(BIN)/python tools/dashboard_picture.py
