from itertools import count, islice


def rounds(generator, reviewer):
    review = {"approved": False, "feedback": "initial"}
    for number in count(1):
        draft = generator(review["feedback"])
        review = dict(reviewer(draft))
        yield {"iteration": number, "draft": draft, **review}
        if review["approved"]:
            return


def agent_loop(generator, reviewer, max_iterations=5):
    history = list(islice(rounds(generator, reviewer), max(max_iterations, 0)))
    result = history[-1]["draft"] if history else None
    return {"result": result, "iterations": len(history), "history": history}
