openapi: 3.1.0
paths:
  /api/notes:
    get:
      operationId: list_notes
      description: List the person's notes.
    post:
      operationId: add_note
      description: Add a note, and return them all.
      requestBody:
        content:
          application/json:
            schema: {properties: {text: {type: string}}, required: [text]}
