openapi: 3.0.3
info: {title: Library, version: 2026-01-31}
servers:
  - url: https://library.example/{version}
    variables: {version: {default: v2}}
paths:
  /books:
    get:
      operationId: listBooks
      parameters:
        - {in: query, name: ids, explode: false, schema: {type: array, items: {type: integer}}}
        - {in: query, name: words, style: pipeDelimited, schema: {type: array}}
        - {in: query, name: filter, style: deepObject, schema: {type: object}}
        - {in: query, name: "page[size]", schema: {type: integer, nullable: true}}
        - {in: query, name: $top, schema: {type: integer}}
        - {in: query, name: signed, schema: {enum: [yes, no, null]}}
        - {in: query, name: near, schema: {type: object}}
      responses:
        200:
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Book"}}
    post:
      operationId: addBook
      summary: Add a book
      requestBody:
        content:
          application/xml: {}
          application/json:
            schema: {$ref: "#/components/schemas/Book"}
      responses:
        201: {$ref: "#/components/responses/Book"}
  /books/{id}:
    parameters:
      - {in: path, name: id, required: true, schema: {oneOf: [{type: integer}, {type: string}]}}
    get:
      operationId: get.book
      parameters:
        - {in: header, name: X-Tenant, required: true, schema: {type: string}}
        - {in: cookie, name: theme, schema: {type: string}}
      responses:
        200: {$ref: "#/components/responses/Book"}
    patch:
      operationId: change-book
      parameters:
        - {in: query, name: id, schema: {type: integer}}
      requestBody:
        content:
          application/merge-patch+json:
            schema:
              properties:
                id: {type: integer}
                title: {type: string, default: Untitled}
                isbn: {type: string, nullable: true, pattern: '(?P<digits>\d+)\Z'}
      responses:
        2XX: {$ref: "#/components/responses/Book"}
    delete:
      responses:
        204: {description: Gone.}
  /books/{id}.ris:
    get:
      operationId: list
      tags: [shelves]
      responses:
        200:
          content:
            text/plain: {}
  /books/{id}/notes:
    parameters:
      - {in: path, name: id, required: true, schema: {type: integer}}
    put:
      operationId: list
      tags: [notes]
      requestBody:
        content:
          text/markdown: {}
    post:
      operationId: writeA_VeryLongNoteInTheMarginOfOneOfTheLibraryBooksThatIsOnLoan
      requestBody:
        content:
          multipart/form-data:
            schema:
              properties:
                text: {type: string}
                scans: {type: array, items: {type: string, format: binary}}
  /books/{id}/cover:
    put:
      operationId: setCover
      requestBody:
        content:
          image/*: {}
    patch:
      requestBody:
        content:
          application/xml:
            schema: {$ref: "#/components/schemas/Book"}
    post:
      requestBody: {$ref: "o.yaml#/Cover"}
    delete:
      parameters:
        - $ref: "#/components/parameters/Gone"
components:
  responses:
    Book:
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Book"}
  schemas:
    Record:
      required: [id, title]
      properties:
        id: {type: integer, readOnly: true}
        added: {type: string, format: date-time, readOnly: true, example: 2026-01-31T10:00:00Z}
        title: {type: string, minLength: 1}
    Book:
      allOf:
        - $ref: "#/components/schemas/Record"
        - required: [shelf]
          properties:
            title: {description: As printed.}
            shelf: {type: string, nullable: true, enum: [top, bottom]}
            tags: {type: array, items: {type: string}}
            author:
              nullable: true
              allOf: [{$ref: "#/components/schemas/Author"}]
            sequel: {$ref: "#/components/schemas/Book"}
            price: {type: number, minimum: 0, exclusiveMinimum: true, multipleOf: 0.01}
            pin: {type: string, writeOnly: true}
    Author:
      properties:
        name: {type: string, required: true}
        teacher: {$ref: "#/components/schemas/Author"}
