from dataclasses import dataclass, field


@dataclass
class Ledger:
    costs: list = field(default_factory=list)
    steps: list = field(default_factory=list)

    def is_stale(self, index):
        earlier = [each for step in self.steps[:index] for each in step]
        return all(each in earlier for each in self.steps[index])

    def report(self, answer=None, guard=None):
        return dict(answer=answer, stopped_by=guard, steps=len(self.costs), dollars=sum(self.costs))  # noqa: C408


def run_on_budget(client, model, messages, registry, budget, prices, clock):
    ledger, deadline = Ledger(), clock() + budget["seconds"]
    for _ in range(budget["steps"]):
        if clock() >= deadline:
            return ledger.report(guard="seconds")
        if sum(ledger.costs) >= budget["dollars"]:
            return ledger.report(guard="dollars")
        if len(ledger.steps) > 2 and ledger.is_stale(-1) and ledger.is_stale(-2):
            return ledger.report(guard="circles")
        response = client.chat.completions.create(
            model=model, messages=messages, tools=registry.schemas()
        ).model_dump(exclude_none=True)
        usage, reply = response.get("usage", {}), response["choices"][0]["message"]
        ledger.costs.append(
            sum(price / 1e6 * usage.get(f"{kind}_tokens", 0) for kind, price in prices.items())
        )
        messages.append(reply)
        if "tool_calls" not in reply:
            return ledger.report(answer=reply.get("content"))
        ledger.steps.append([])
        for call in reply["tool_calls"]:
            text = registry.call(**call["function"])
            ledger.steps[-1].append([call["function"], text])
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": text})
    return ledger.report(guard="steps")
