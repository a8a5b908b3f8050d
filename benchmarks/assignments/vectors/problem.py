import numpy as np
from pydantic import BaseModel, Field


class Query(BaseModel):
    vector: list[float] = Field(min_length=1)
    top: int = Field(default=3, ge=1)


def cosine(left, right):
    size = np.linalg.norm(left) * np.linalg.norm(right)
    return float(np.dot(left, right) / size) if size else 0.0


def nearest(request, rows):
    query = Query.model_validate(request)
    scores = np.array([cosine(query.vector, row) for row in rows])
    return [int(place) for place in np.argsort(-scores, kind="stable")[: query.top]]
