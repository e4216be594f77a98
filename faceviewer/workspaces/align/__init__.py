"""How did this scan get its pose, why did it fail, and how do I fix it?"""
