"""A reducer for IR modules. It knows the IR and a predicate, and nothing of compilers or bugs."""
