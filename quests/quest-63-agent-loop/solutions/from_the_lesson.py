# Model-written from the downloaded folder alone, without sight of the checks. Nothing corrected.
def agent_loop(generator, reviewer, max_iterations=5):
    history = []
    draft = None
    feedback = "initial"
    for n in range(1, max_iterations + 1):
        draft = generator(feedback)
        review = reviewer(draft)
        feedback = review["feedback"]
        history.append(
            {"iteration": n, "draft": draft, "approved": review["approved"], "feedback": feedback}
        )
        if review["approved"]:
            break
    return {"result": draft, "iterations": len(history), "history": history}
