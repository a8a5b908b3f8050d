def agent_loop(generator, reviewer, max_iterations=5):
    history = []
    draft = None
    feedback = "initial"
    for number in range(1, max_iterations + 1):
        draft = generator(feedback if feedback else "initial")
        review = reviewer(draft)
        approved = review["approved"]
        feedback = review["feedback"]
        entry = {"iteration": number, "draft": draft, "approved": approved, "feedback": feedback}
        history.append(entry)
        if approved:
            break
    return {"result": draft, "iterations": len(history), "history": history}
