"""Research: experiments, power, reports and benchmarks. A home runs without it."""
