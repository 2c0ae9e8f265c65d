import re

import ensemble

ORDERS = {"A1001": "was sent on Monday", "A1002": "is being packed"}  # ask your database here


class Orders(ensemble.Agent):
    def respond(self, dialogue: ensemble.Dialogue) -> str | None:
        if not (number := re.search(r"\bA\d{4}\b", dialogue.query.upper())):
            return None
        return f"Order {number[0]} {ORDERS.get(number[0], 'is not one that I can find')}."


@ensemble.hookimpl
def register_agents(register):
    register("orders", Orders, ask="first")
