"""The path of one case from text to verdict: the reference, the compilers, the machines and the oracle."""
