"""Where two aligned texts differ in their facts: quantities, codes, names, polarity and roles."""
