def agent_loop(generator, reviewer, max_iterations=5):
    history = []
    draft = None
    feedback = "initial"
    for number in range(1, max_iterations + 1):
        draft = generator(feedback)
        review = reviewer(draft)
        approved = review["approved"]
        entry = {"iteration": number, "draft": draft, "approved": approved, "feedback": feedback}
        history.append(entry)
        feedback = review["feedback"]
        if approved:
            break
    return {"result": draft, "iterations": len(history), "history": history}
