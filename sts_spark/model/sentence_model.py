def sources_for(n,o): return {}
