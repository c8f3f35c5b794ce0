openapi: 3.1.0
info:
  title: Weir
  version: 0.1.0
  description: |
    The Databricks Pipelines, Jobs and Statement Execution APIs, with a few more fields and routes.
    Bodies are JSON objects in UTF-8, of at most 4 MiB. A missing body counts as `{}`, and a null member as a
    missing one. Integers may be sent as strings, and the arguments of a GET or DELETE may be sent as its body.
    An argument that a route does not take is refused. A spec keeps members that Weir does not know, unless they
    look like a misspelling of one that it does.
    Times are milliseconds since the epoch unless they are strings, which are ISO 8601 in UTC.
servers:
  - url: http://127.0.0.1:8470
security:
  - token: []

paths:
  /:
    get:
      operationId: getDashboard
      summary: The dashboard's page, which holds no data
      security: []
      responses:
        "200":
          description: The page.
          content:
            text/html: {schema: {type: string}}
        default: {$ref: "#/components/responses/Error"}

  /dashboard/{file}:
    get:
      operationId: getDashboardFile
      summary: A file that the page needs
      security: []
      parameters:
        - {name: file, in: path, required: true, schema: {enum: [main.js, main.css, icon.svg]}}
      responses:
        "200":
          description: The file.
          content:
            text/javascript: {schema: {type: string}}
            text/css: {schema: {type: string}}
            image/svg+xml: {schema: {type: string}}
        default: {$ref: "#/components/responses/Error"}

  /healthz:
    get:
      operationId: getHealth
      summary: Answers while the daemon is up
      security: []
      responses:
        "200":
          description: The daemon is up.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [status, version]
                properties:
                  status:
                    description: "`degraded` while state.db cannot be written, as `message` explains."
                    enum: [ok, degraded]
                  version: {type: string}
                  message: {type: string}
        default: {$ref: "#/components/responses/Error"}

  /readyz:
    get:
      operationId: getReadiness
      summary: Says whether the daemon can take work
      security: []
      responses:
        "200":
          description: It can.
          content:
            text/plain: {schema: {type: string}}
        "503":
          description: state.db cannot be written.
          content:
            text/plain: {schema: {type: string}}
        default: {$ref: "#/components/responses/Error"}

  /metrics:
    get:
      operationId: getMetrics
      summary: Metrics for Prometheus
      responses:
        "200":
          description: In the text format, version 0.0.4.
          content:
            text/plain: {schema: {type: string}}
        default: {$ref: "#/components/responses/Error"}

  /openapi.yaml:
    get:
      operationId: getOpenApi
      summary: This document
      security: []
      responses:
        "200":
          description: The document.
          content:
            application/yaml: {schema: {type: string}}
        default: {$ref: "#/components/responses/Error"}

  /.well-known/databricks-config:
    get:
      operationId: getClientConfig
      summary: Satisfies the probe that the Databricks SDK makes when it starts
      security: []
      responses:
        "200": {$ref: "#/components/responses/Empty"}
        default: {$ref: "#/components/responses/Error"}

  /api/2.0/pipelines:
    post:
      operationId: createPipeline
      summary: Creates a pipeline
      description: Its sources are not read until an update starts. A name that is taken gets a 409.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Spec"
              required: [name]
              properties:
                allow_duplicate_names: {type: boolean}
                dry_run: {type: boolean, description: Checks the request and stores nothing.}
                run_as: {$ref: "#/components/schemas/RunAs"}
      responses:
        "200":
          description: The new pipeline's id or, for a dry run, the spec that would be stored.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                minProperties: 1
                maxProperties: 1
                properties:
                  pipeline_id: {$ref: "#/components/schemas/Id"}
                  effective_settings: {$ref: "#/components/schemas/Spec"}
        default: {$ref: "#/components/responses/Error"}
    get:
      operationId: listPipelines
      summary: Lists pipelines
      parameters:
        - {name: max_results, in: query, schema: {type: integer, minimum: 1, maximum: 100, default: 25}}
        - $ref: "#/components/parameters/page_token"
        - name: order_by
          in: query
          description: "`id` or `name`, then `asc` or `desc`. The default is `id asc`."
          schema: {type: array, items: {type: string}}
        - name: filter
          in: query
          description: "`name LIKE '%text%'` or `notebook='/path'`."
          schema: {type: string}
      responses:
        "200":
          description: A page of pipelines.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [statuses]
                properties:
                  statuses:
                    type: array
                    items: {$ref: "#/components/schemas/PipelineInfo", unevaluatedProperties: false}
                  next_page_token: {type: string}
                  prev_page_token: {type: string}
        default: {$ref: "#/components/responses/Error"}

  /api/2.0/pipelines/validate:
    post:
      operationId: validatePipeline
      summary: Reads and checks a pipeline's sources, storing nothing
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Spec"
              properties:
                explain: {type: boolean, description: Adds how each flow would be maintained.}
                print_specs: {type: boolean, description: "Adds the data flow specs, filled in and mapped."}
      responses:
        "200":
          description: The verdict. Mistakes in the sources are listed in `errors`.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [valid, errors, flows]
                properties:
                  valid: {type: boolean}
                  changed:
                    description: The spec or its files differ from those that the pipeline with its `id` last built.
                    type: boolean
                  errors: {$ref: "#/components/schemas/Strings"}
                  flows: {type: array, items: {$ref: "#/components/schemas/GraphFlow"}}
                  build:
                    description: How the build went. See docs/bundles.md.
                    type: object
                    additionalProperties: false
                    required: [logical_cores, default_max_workers, max_workers, stages, warnings]
                    properties:
                      logical_cores: {type: integer}
                      default_max_workers: {type: integer}
                      max_workers: {type: integer}
                      stages:
                        type: array
                        items:
                          type: object
                          additionalProperties: false
                          properties:
                            name: {enum: [read, map_versions, validate, create, initialise]}
                            milliseconds: {type: number}
                            cpu_milliseconds: {type: number}
                      warnings: {$ref: "#/components/schemas/Strings"}
                  specs:
                    type: array
                    items:
                      type: object
                      additionalProperties: false
                      required: [path, spec]
                      properties:
                        path: {type: string}
                        copy: {type: string, description: Which entry of a template this is.}
                        spec: {type: object}
        default: {$ref: "#/components/responses/Error"}

  /api/2.0/pipelines/{pipeline_id}:
    parameters:
      - $ref: "#/components/parameters/pipeline_id"
    get:
      operationId: getPipeline
      summary: Gets a pipeline
      responses:
        "200":
          description: The pipeline.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PipelineInfo"
                unevaluatedProperties: false
                required: [spec, last_modified]
                properties:
                  spec: {$ref: "#/components/schemas/Spec"}
                  last_modified: {type: integer}
                  run_as: {$ref: "#/components/schemas/RunAs"}
                  cause: {type: string, description: "The first error of the last update to end, if it failed."}
        default: {$ref: "#/components/responses/Error"}
    put:
      operationId: editPipeline
      summary: Replaces a pipeline's spec
      description: |
        An active update keeps the spec that it began with, but a continuous pipeline's is canceled. Without `name`,
        the name stays.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Spec"
              properties:
                allow_duplicate_names: {type: boolean}
                expected_last_modified: {type: integer, description: Any other `last_modified` gets a 409.}
                run_as: {$ref: "#/components/schemas/RunAs"}
      responses:
        "200": {$ref: "#/components/responses/Empty"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deletePipeline
      summary: Stops and deletes a pipeline, with its updates and events
      parameters:
        - name: drop_tables
          in: query
          description: Deletes its tables too. Otherwise they stay, for any pipeline to read or take over.
          schema: {type: boolean, default: false}
        - name: force
          in: query
          description: Accepted for Databricks' clients. Nothing holds a deletion back.
          schema: {type: boolean}
      responses:
        "200": {$ref: "#/components/responses/Empty"}
        default: {$ref: "#/components/responses/Error"}

  /api/2.0/pipelines/{pipeline_id}/updates:
    parameters:
      - $ref: "#/components/parameters/pipeline_id"
    post:
      operationId: startUpdate
      summary: Starts an update
      description: While another is active, the answer is a 409 that names it.
      parameters:
        - name: Idempotency-Key
          in: header
          description: For 7 days, the same key and request give the same update. Another request is a 409.
          schema: {type: string, minLength: 1, maxLength: 255}
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/UpdateRequest"
              unevaluatedProperties: false
      responses:
        "200":
          description: The update has begun.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [update_id]
                properties:
                  update_id: {$ref: "#/components/schemas/Id"}
        default: {$ref: "#/components/responses/Error"}
    get:
      operationId: listUpdates
      summary: Lists updates, newest first
      parameters:
        - {name: max_results, in: query, schema: {type: integer, minimum: 1, maximum: 100, default: 25}}
        - $ref: "#/components/parameters/page_token"
        - name: until_update_id
          in: query
          description: Lists this update and those before it.
          schema: {type: string}
      responses:
        "200":
          description: A page of updates.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [updates]
                properties:
                  updates: {type: array, items: {$ref: "#/components/schemas/Update"}}
                  next_page_token: {type: string}
                  prev_page_token: {type: string}
        default: {$ref: "#/components/responses/Error"}

  /api/2.0/pipelines/{pipeline_id}/updates/{update_id}:
    get:
      operationId: getUpdate
      summary: Gets an update, or waits for its end
      parameters:
        - $ref: "#/components/parameters/pipeline_id"
        - {name: update_id, in: path, required: true, schema: {type: string}}
        - $ref: "#/components/parameters/wait"
      responses:
        "200":
          description: The update.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [update]
                properties:
                  update: {$ref: "#/components/schemas/Update"}
        default: {$ref: "#/components/responses/Error"}

  /api/2.0/pipelines/{pipeline_id}/stop:
    post:
      operationId: stopPipeline
      summary: Cancels the active update, if there is one
      parameters:
        - $ref: "#/components/parameters/pipeline_id"
      responses:
        "200": {$ref: "#/components/responses/Empty"}
        default: {$ref: "#/components/responses/Error"}

  /api/2.0/pipelines/{pipeline_id}/ingest/{table}:
    post:
      operationId: ingestRows
      summary: Pushes rows to a streaming table
      description: |
        The rows are on disk before the answer, and enter the table with its next refresh. A body over 16 MiB gets
        a 413, and one that is not JSON Lines a 400. A malformed line among good ones goes to the quarantine.
      parameters:
        - $ref: "#/components/parameters/pipeline_id"
        - {name: table, in: path, required: true, description: Its short or full name., schema: {type: string}}
        - name: Idempotency-Key
          in: header
          description: |
            For seven days, the same key and body for this table get the first answer again and add no rows. With
            another body the key gets a 409.
          schema: {type: string, minLength: 1, maxLength: 255}
      requestBody:
        content:
          application/x-ndjson:
            schema: {type: string, description: "One JSON object a line, in UTF-8."}
      responses:
        "200":
          description: The rows are stored.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [table, lines]
                properties:
                  table: {type: string}
                  lines: {type: integer, description: Those that are not blank.}
        default: {$ref: "#/components/responses/Error"}

  /api/2.0/pipelines/{pipeline_id}/events:
    get:
      operationId: listEvents
      summary: Lists a pipeline's events
      parameters:
        - $ref: "#/components/parameters/pipeline_id"
        - {name: max_results, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 25}}
        - $ref: "#/components/parameters/page_token"
        - name: order_by
          in: query
          schema: {enum: [timestamp asc, timestamp desc], default: timestamp desc}
        - name: filter
          in: query
          description: |
            Terms joined by AND. `level`, `event_type`, `id` and `update_id` take `= 'x'` or `in ('x', 'y')`.
            `timestamp` takes `=`, `<`, `<=`, `>` or `>=`, and an ISO 8601 time in quotes.
          schema: {type: string}
      responses:
        "200":
          description: A page of events.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [events]
                properties:
                  events: {type: array, items: {$ref: "#/components/schemas/Event"}}
                  next_page_token: {type: string}
                  prev_page_token: {type: string}
        default: {$ref: "#/components/responses/Error"}

  /api/2.0/pipelines/{pipeline_id}/events/stream:
    parameters:
      - $ref: "#/components/parameters/pipeline_id"
    get:
      operationId: streamEvents
      summary: Follows events as they happen
      parameters:
        - {name: filter, in: query, description: As for listing events., schema: {type: string}}
        - name: after
          in: query
          description: Starts after the event with this number. 0 gives all; the default is only new ones.
          schema: {type: integer}
        - {name: Last-Event-ID, in: header, description: Takes the place of `after`., schema: {type: integer}}
      responses:
        "200":
          description: Server-sent events. Each has an Event as its data, and that event's number as its id.
          content:
            text/event-stream: {schema: {type: string}}
        default: {$ref: "#/components/responses/Error"}

  /api/2.0/pipelines/{pipeline_id}/graph:
    get:
      operationId: getGraph
      summary: Gets the flows that the last update ran, inputs before their readers
      parameters:
        - $ref: "#/components/parameters/pipeline_id"
      responses:
        "200":
          description: As asked.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [flows]
                properties:
                  flows: {type: array, items: {$ref: "#/components/schemas/GraphFlow"}}
        default: {$ref: "#/components/responses/Error"}

  /api/2.0/pipelines/{pipeline_id}/tables:
    get:
      operationId: listTables
      summary: Lists the pipeline's tables, quarantines and inactive ones too
      parameters:
        - $ref: "#/components/parameters/pipeline_id"
      responses:
        "200":
          description: As asked.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [tables]
                properties:
                  tables: {type: array, items: {$ref: "#/components/schemas/Table", unevaluatedProperties: false}}
        default: {$ref: "#/components/responses/Error"}

  /api/2.0/pipelines/{pipeline_id}/tables/{table}:
    get:
      operationId: getTable
      summary: Gets a table with its columns, versions, checkpoints and expectation counts
      parameters:
        - $ref: "#/components/parameters/pipeline_id"
        - $ref: "#/components/parameters/table"
      responses:
        "200":
          description: As asked.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/TableDetails"}
        default: {$ref: "#/components/responses/Error"}

  /api/2.0/pipelines/{pipeline_id}/tables/{table}/restore:
    post:
      operationId: restoreTable
      summary: Takes a table back to an earlier version, with its checkpoints and quarantine, as a new commit
      parameters:
        - $ref: "#/components/parameters/pipeline_id"
        - $ref: "#/components/parameters/table"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                version: {type: integer}
                time: {type: integer, description: "In place of `version`: the one that the table had then."}
                force: {type: boolean, description: Go ahead although what came later cannot be read again.}
                dry_run: {type: boolean, description: Only tell what would happen.}
      responses:
        "200":
          description: It is restored.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/RestoredTable"}
        default: {$ref: "#/components/responses/Error"}

  /api/2.0/lanes:
    get:
      operationId: getLanes
      summary: Tells what runs, what waits and why
      parameters:
        - name: last
          in: query
          description: Adds the jobs that ended within this time, at most `3600s`, from among the latest 2,000.
          schema: {type: string, pattern: "^[0-9]+(s|ms)$"}
      responses:
        "200":
          description: As asked.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Lanes"}
        default: {$ref: "#/components/responses/Error"}

  /api/2.0/tokens/rotate:
    post:
      operationId: rotateToken
      summary: Replaces a token, in its file too
      description: The old token stops working at once.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                read_only: {type: boolean, default: false, description: Replace the read-only token.}
      responses:
        "200":
          description: The new token.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [token]
                properties:
                  token: {type: string}
        default: {$ref: "#/components/responses/Error"}

  /api/{version}/jobs/runs/submit:
    parameters:
      - $ref: "#/components/parameters/version"
    post:
      operationId: submitRun
      summary: Starts a run, whose tasks each update a pipeline
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/RunRequest"}
      responses:
        "200":
          description: The run is recorded.
          content:
            application/json:
              schema: {type: object, additionalProperties: false, required: [run_id], properties: {run_id: {type: integer}}}
        default: {$ref: "#/components/responses/Error"}

  /api/{version}/jobs/runs/get:
    parameters:
      - $ref: "#/components/parameters/version"
    get:
      operationId: getRun
      summary: Gets a run, or one of its tasks
      parameters:
        - $ref: "#/components/parameters/run_id"
        - {name: include_history, in: query, description: A run has no repairs to list., schema: {type: boolean}}
        - {name: include_resolved_values, in: query, description: Nor values to resolve., schema: {type: boolean}}
      responses:
        "200":
          description: The run.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Run"}
        default: {$ref: "#/components/responses/Error"}

  /api/{version}/jobs/runs/get-output:
    parameters:
      - $ref: "#/components/parameters/version"
    get:
      operationId: getRunOutput
      summary: Says why a task did not succeed
      parameters:
        - $ref: "#/components/parameters/run_id"
      responses:
        "200":
          description: The task, and its errors if it has any.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [metadata]
                properties:
                  metadata: {$ref: "#/components/schemas/Run"}
                  error: {type: string}
        default: {$ref: "#/components/responses/Error"}

  /api/{version}/jobs/runs/cancel:
    parameters:
      - $ref: "#/components/parameters/version"
    post:
      operationId: cancelRun
      summary: Cancels a run or one of its tasks, unless it has ended
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, additionalProperties: false, required: [run_id], properties: {run_id: {type: integer}}}
      responses:
        "200": {$ref: "#/components/responses/Empty"}
        default: {$ref: "#/components/responses/Error"}

  /api/{version}/jobs/run-now:
    parameters:
      - $ref: "#/components/parameters/version"
    post:
      operationId: runNow
      summary: Is always refused, because there are no saved jobs
      responses:
        default: {$ref: "#/components/responses/Error"}

  /api/{version}/clusters/spark-versions:
    parameters:
      - $ref: "#/components/parameters/version"
    get:
      operationId: listSparkVersions
      summary: Lets Airflow test its connection
      responses:
        "200":
          description: An empty list.
          content:
            application/json:
              schema: {type: object, additionalProperties: false, properties: {versions: {type: array, maxItems: 0}}}
        default: {$ref: "#/components/responses/Error"}

  /api/2.0/sql/statements:
    post:
      operationId: executeStatement
      summary: Runs a query
      description: The body may have 16 MiB. A mistake in the SQL is a 200 whose state is FAILED.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [statement]
              properties:
                statement: {type: string}
                warehouse_id: {type: string, description: Any value will do.}
                catalog: {type: string, default: main}
                schema: {type: string, default: default}
                time_zone: {type: string, default: UTC, description: The query's `spark.sql.session.timeZone`. An addition to Databricks' API.}
                parameters:
                  type: array
                  maxItems: 1000
                  items:
                    type: object
                    additionalProperties: false
                    required: [name]
                    properties:
                      name: {type: string, description: "Of the marker `:name`."}
                      value: {type: string, description: "Without it, NULL."}
                      type: {type: string, default: STRING}
                row_limit: {type: integer, minimum: 0}
                byte_limit: {type: integer, minimum: 0}
                wait_timeout: {type: string, default: 10s, description: "`0s`, or `5s` to `50s`."}
                on_wait_timeout: {enum: [CONTINUE, CANCEL], default: CONTINUE}
                disposition: {enum: [INLINE, PAGED], default: INLINE, description: "INLINE fails beyond 25 MiB. PAGED, an addition, does not."}
                format: {const: JSON_ARRAY}
      responses:
        "200": {$ref: "#/components/responses/Statement"}
        default: {$ref: "#/components/responses/Error"}

  /api/2.0/sql/statements/{statement_id}:
    parameters:
      - $ref: "#/components/parameters/statement_id"
    get:
      operationId: getStatement
      summary: Gets a statement, or waits for its end
      description: A result is kept for an hour and a statement for 12, but not when the daemon stops.
      parameters:
        - $ref: "#/components/parameters/wait"
      responses:
        "200": {$ref: "#/components/responses/Statement"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteStatement
      summary: Cancels and forgets a statement, and removes its result
      responses:
        "200": {$ref: "#/components/responses/Empty"}
        default: {$ref: "#/components/responses/Error"}

  /api/2.0/sql/statements/{statement_id}/cancel:
    post:
      operationId: cancelStatement
      summary: Cancels a statement, unless it has ended
      parameters:
        - $ref: "#/components/parameters/statement_id"
      responses:
        "200": {$ref: "#/components/responses/Empty"}
        default: {$ref: "#/components/responses/Error"}

  /api/2.0/sql/statements/{statement_id}/result/chunks/{chunk_index}:
    get:
      operationId: getResultChunk
      summary: Gets a part of a statement's result
      parameters:
        - $ref: "#/components/parameters/statement_id"
        - {name: chunk_index, in: path, required: true, schema: {type: integer, minimum: 0}}
      responses:
        "200":
          description: The chunk.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Chunk"}
        default: {$ref: "#/components/responses/Error"}

components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
      description: |
        The contents of the file `token` in the data folder, which may do everything, or of `read-token`. That one may
        call the GET routes, and run, cancel and close SQL statements; any other route answers it with 403.

  parameters:
    pipeline_id:
      name: pipeline_id
      in: path
      required: true
      description: The pipeline's id or, if no other has it, its name.
      schema: {type: string}
    table:
      name: table
      in: path
      required: true
      description: As `t`, `schema.t` or `catalog.schema.t`, in any letter case.
      schema: {type: string}
    statement_id: {name: statement_id, in: path, required: true, schema: {type: string}}
    version: {name: version, in: path, required: true, schema: {enum: ["2.0", "2.1", "2.2"]}}
    run_id: {name: run_id, in: query, required: true, description: A run's or a task's., schema: {type: integer}}
    page_token:
      name: page_token
      in: query
      description: From an earlier page. It carries that page's filter and order.
      schema: {type: string}
    wait:
      name: wait
      in: query
      description: Holds the answer until the work ends or this time has passed, at most `3600s`.
      schema: {type: string, pattern: "^[0-9]+(s|ms)$"}

  responses:
    Empty:
      description: Done.
      content:
        application/json:
          schema: {type: object, additionalProperties: false}
    Statement:
      description: The statement, with its first rows if it has succeeded.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Statement"}
    Error:
      description: The request was refused (4xx) or could not be carried out (500).
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error"}

  schemas:
    Id: {type: string, format: uuid}
    Strings: {type: array, items: {type: string}}
    StringMap: {type: object, additionalProperties: {type: string}}

    Error:
      type: object
      additionalProperties: false
      required: [error_code, message]
      properties:
        error_code:
          enum:
            - INVALID_PARAMETER_VALUE # 400
            - UNAUTHENTICATED # 401
            - PERMISSION_DENIED # 403
            - RESOURCE_DOES_NOT_EXIST # 404
            - ENDPOINT_NOT_FOUND # 404
            - METHOD_NOT_ALLOWED # 405
            - RESOURCE_CONFLICT # 409
            - REQUEST_TOO_LARGE # 413
            - RESOURCE_EXHAUSTED # 429
            - IO_ERROR # 500
            - DATA_LOSS # 500
            - INTERNAL_ERROR # 500
        message: {type: string}

    Spec:
      type: object
      description: |
        Other members, such as `clusters` and `photon`, are stored and returned. These are refused unless false
        or empty: `storage`, `event_log`, `trigger.cron`, `filters`,
        `restart_window`, `ingestion_definition` and `gateway_definition`.
      properties:
        id: {$ref: "#/components/schemas/Id"}
        name: {type: string, minLength: 1, maxLength: 255}
        root_path: {type: string, description: "A bundle folder. Paths are absolute, or relative to DIR/files."}
        libraries:
          type: array
          items:
            type: object
            additionalProperties: false
            minProperties: 1
            maxProperties: 1
            properties:
              file: {type: object, required: [path], properties: {path: {type: string}}}
              notebook: {type: object, required: [path], properties: {path: {type: string}}}
              glob: {type: object, required: [include], properties: {include: {type: string}}}
        catalog: {type: string}
        schema: {type: string}
        target: {type: string, description: The old name of `schema`. Give only one of them.}
        configuration: {$ref: "#/components/schemas/StringMap"}
        tags: {$ref: "#/components/schemas/StringMap"}
        continuous: {type: boolean, description: "Creating or editing the pipeline starts an update, which runs until it is stopped."}
        development: {type: boolean}
        trigger:
          type: object
          additionalProperties: false
          properties:
            manual: {type: object}
            interval: {type: string, examples: [15 minutes], description: Starts an update this often.}
        notifications:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [alerts, webhook_urls]
            properties:
              alerts:
                type: array
                items: {enum: [on-update-success, on-update-failure, on-update-fatal-failure, on-flow-failure]}
              webhook_urls: {type: array, items: {type: string}}

    RunAs:
      type: object
      description: Stored and returned. Every pipeline runs as the daemon's user.

    UpdateState:
      enum:
        [WAITING_FOR_RESOURCES, INITIALIZING, RESETTING, SETTING_UP_TABLES, RUNNING, STOPPING, COMPLETED,
         FAILED, CANCELED]

    PipelineInfo:
      type: object
      required: [pipeline_id, name, state, health, creator_user_name, run_as_user_name, latest_updates]
      properties:
        pipeline_id: {$ref: "#/components/schemas/Id"}
        name: {type: string}
        state: {enum: [IDLE, RUNNING]}
        health: {enum: [HEALTHY, UNHEALTHY], description: UNHEALTHY if the last update to end failed.}
        next_update_time: {type: integer, description: When `trigger.interval` next comes round.}
        creator_user_name: {type: string}
        run_as_user_name: {type: string}
        latest_updates:
          type: array
          maxItems: 5
          items:
            type: object
            additionalProperties: false
            required: [update_id, state, creation_time]
            properties:
              update_id: {$ref: "#/components/schemas/Id"}
              state: {$ref: "#/components/schemas/UpdateState"}
              creation_time: {type: string, format: date-time}

    UpdateRequest:
      type: object
      properties:
        full_refresh: {type: boolean, description: Builds every table again. It excludes the selections.}
        refresh_selection:
          $ref: "#/components/schemas/Strings"
          description: The tables to update, by short or full name. With both selections empty, all are.
        full_refresh_selection:
          $ref: "#/components/schemas/Strings"
          description: The tables to build again.
        validate_only: {type: boolean, description: Checks the sources and touches no table.}
        continuous: {type: boolean, description: "Keeps running until it is stopped. The default is the spec's."}
        force:
          type: boolean
          description: >
            Allows a full refresh that would lose rows, takes a source that has lost all its files for empty, and
            goes on after a line that was read cut short.
        reset_checkpoint_selection:
          type: array
          items: {type: string}
          description: Flows that read their sources again from the start. Their tables keep their rows.
        parameters:
          $ref: "#/components/schemas/StringMap"
          description: Overrides the spec's configuration for this update.
        engine:
          description: Where this update's heavy jobs run, in place of the configuration's `engine`.
          enum: [embedded, spark, auto]
        cause:
          default: API_CALL
          enum:
            [API_CALL, USER_ACTION, JOB_TASK, RETRY_ON_FAILURE, SCHEMA_CHANGE, SERVICE_UPGRADE,
             INFRASTRUCTURE_MAINTENANCE]

    Update:
      $ref: "#/components/schemas/UpdateRequest"
      unevaluatedProperties: false
      required:
        [pipeline_id, update_id, state, cause, creation_time, config, full_refresh, validate_only, flows, jobs]
      properties:
        run_id: {type: integer, description: The run of the Jobs API that started it.}
        pipeline_id: {$ref: "#/components/schemas/Id"}
        update_id: {$ref: "#/components/schemas/Id"}
        state: {$ref: "#/components/schemas/UpdateState"}
        creation_time: {type: integer}
        end_time: {type: integer}
        config: {$ref: "#/components/schemas/Spec"}
        errors: {$ref: "#/components/schemas/Strings", description: "Why it failed, or what is failing in a continuous one."}
        flows: {type: array, items: {$ref: "#/components/schemas/Flow"}}
        jobs: {type: array, items: {$ref: "#/components/schemas/Job"}}

    Flow:
      type: object
      additionalProperties: false
      required: [name, table, state, progress, rows_out]
      properties:
        name: {type: string}
        table: {type: string}
        state: {enum: [QUEUED, RUNNING, IDLE, COMPLETED, FAILED, SKIPPED, STOPPED, EXCLUDED]}
        progress: {type: number, minimum: 0, maximum: 1}
        rows_out: {type: integer}
        eta_ms: {type: integer, description: The estimated time left.}
        error: {type: string}

    Job:
      description: One try at a flow, or at a slice of it.
      type: object
      additionalProperties: false
      required: [flow, lane, reason, state, start_time, rows_in, rows_out, peak_memory_bytes]
      properties:
        flow: {type: string}
        lane: {enum: [heavy, light]}
        engine: {enum: [embedded, spark]}
        strategy:
          description: Known once the job has completed.
          enum: [snapshot, append, skip, row_by_row, merge, affected_keys, recompute]
        reason: {type: string}
        state: {enum: [RUNNING, COMPLETED, FAILED, CANCELED]}
        start_time: {type: integer}
        end_time: {type: integer}
        rows_in: {type: integer}
        rows_out: {type: integer}
        rows_quarantined: {type: integer, description: The records that it added to the table's quarantine.}
        warning: {type: string, description: 'What the user should know of a job that succeeded, such as a malformed record.'}
        peak_memory_bytes: {type: integer}
        error: {type: string}

    ExpectationCounts:
      type: array
      items:
        type: object
        additionalProperties: false
        required: [name, passed_records, failed_records]
        properties:
          name: {type: string}
          passed_records: {type: integer}
          failed_records: {type: integer}

    Table:
      type: object
      required: [name, active, rows, bytes, files]
      properties:
        name: {type: string, description: catalog.schema.table}
        active: {type: boolean, description: The pipeline still defines it.}
        version: {type: integer, description: Missing until it is built.}
        rows: {type: integer}
        bytes: {type: integer}
        files: {type: integer}
        commit_time: {type: integer, description: When its version was made.}
        last_job: {$ref: "#/components/schemas/Job", description: "The last that completed, or in the same update the last that was no skip. Its end is the table's freshness."}
        expectations: {$ref: "#/components/schemas/ExpectationCounts", description: From the last job that checked rows.}

    TableDetails:
      $ref: "#/components/schemas/Table"
      unevaluatedProperties: false
      required: [columns, history, quality, checkpoints]
      properties:
        columns:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [name, type_text]
            properties:
              name: {type: string}
              type_text: {type: string}
              comment: {type: string}
        history:
          description: The last 100 versions that can still be read, newest first.
          type: array
          items:
            type: object
            additionalProperties: false
            required: [version, kind, time]
            properties:
              version: {type: integer}
              kind: {enum: [append, change, reorganise, replace]}
              time: {type: integer}
        quality:
          description: The last 100 jobs that checked rows, newest first.
          type: array
          items:
            type: object
            additionalProperties: false
            required: [time, expectations]
            properties:
              time: {type: integer}
              expectations: {$ref: "#/components/schemas/ExpectationCounts"}
        checkpoints:
          description: How far each of its flows has read.
          type: array
          items:
            type: object
            additionalProperties: false
            required: [flow, loading, files_read, bytes_read, inputs]
            properties:
              flow: {type: string}
              loading: {type: boolean, description: Its first load has slices left.}
              files_read: {type: integer}
              bytes_read: {type: integer}
              inputs:
                type: array
                items:
                  type: object
                  additionalProperties: false
                  required: [table, version, latest_version, stream]
                  properties:
                    table: {type: string}
                    version: {type: integer}
                    latest_version: {type: integer}
                    stream: {type: boolean}

    RestoredTable:
      type: object
      additionalProperties: false
      required: [table, restored_version, version, rows, readers]
      properties:
        table: {type: string}
        restored_version: {type: integer}
        version: {type: integer, description: The new one.}
        rows: {type: integer}
        quarantine: {type: string, description: "Its name, if it had to go back too."}
        readers:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [table, next_update]
            properties:
              table: {type: string}
              next_update: {enum: [goes_on, recomputes, needs_full_refresh]}

    Lanes:
      type: object
      additionalProperties: false
      required: [time, lanes, jobs]
      properties:
        time: {type: integer}
        lanes:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [name, slots, slot_bytes, running, waiting]
            properties:
              name: {enum: [light, heavy, spark]}
              slots: {type: integer}
              slot_bytes: {type: integer}
              running: {type: integer}
              waiting: {type: integer}
        jobs:
          description: Those that have ended, those that run, and up to 200 that wait in each lane.
          type: array
          items: {$ref: "#/components/schemas/LaneJob"}

    LaneJob:
      type: object
      additionalProperties: false
      required: [kind, lane, state]
      properties:
        kind: {enum: [build, flow, query, upkeep]}
        pipeline_id: {type: string}
        pipeline_name: {type: string}
        table: {type: string}
        flow: {type: string}
        lane: {enum: [light, heavy, spark]}
        state: {enum: [QUEUED, RUNNING, COMPLETED, FAILED, CANCELED]}
        strategy: {type: string}
        reason: {type: string}
        start_time: {type: integer}
        end_time: {type: integer}
        progress: {type: number}
        waits_for: {type: string}

    GraphFlow:
      type: object
      additionalProperties: false
      required: [name, table, type, inputs]
      properties:
        name: {type: string}
        table: {type: string}
        type: {enum: [STREAMING_TABLE, MATERIALIZED_VIEW]}
        inputs: {$ref: "#/components/schemas/Strings"}
        always_runs: {type: boolean, description: It reads files or calls a volatile function.}
        key: {type: string, description: The full name that its checkpoint is kept under.}
        table_name: {type: string, description: The table's name as the pipeline would write it.}
        table_flows: {$ref: "#/components/schemas/Strings", description: The keys of all the table's flows.}
        once: {type: boolean}
        applies_changes: {type: boolean, description: It is an AUTO CDC flow.}
        keeps_rows: {type: boolean, description: The table's pipelines.reset.allowed is false.}
        flow_comment: {type: string}
        takes_pushes: {type: boolean}
        trigger_interval_ms: {type: integer}
        fingerprint: {type: string}
        waits: {type: string, description: 'What it waits for before its columns are known. It then has no schema or fingerprint.'}
        place: {type: string, description: "Where it is defined, as path:line."}
        quarantine: {type: string, description: The table that takes the records it rejects.}
        schema: {type: object, description: "The table's schema, as Spark's JSON."}
        comment: {type: string}
        expectations:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [name, condition, action]
            properties:
              name: {type: string}
              condition: {type: string}
              action: {type: string}
        maintenance:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [strategy, reason]
            properties:
              strategy: {type: string}
              reason: {type: string}

    Event:
      type: object
      additionalProperties: false
      required: [id, sequence, timestamp, event_type, level, maturity_level, message, origin, details]
      properties:
        id: {$ref: "#/components/schemas/Id"}
        sequence:
          type: object
          additionalProperties: false
          required: [control_plane_seq_no]
          properties:
            control_plane_seq_no: {type: integer}
        timestamp: {type: string, format: date-time}
        event_type:
          enum:
            [user_action, create_update, update_progress, dataset_definition, flow_definition, flow_progress,
             planning_information, pipeline_build, maintenance_progress, spark_progress, webhook_progress]
        level: {enum: [INFO, WARN, ERROR]}
        maturity_level: {enum: [STABLE, EVOLVING]}
        message: {type: string}
        origin:
          type: object
          additionalProperties: false
          required: [pipeline_id, pipeline_name]
          properties:
            pipeline_id: {$ref: "#/components/schemas/Id"}
            pipeline_name: {type: string}
            update_id: {$ref: "#/components/schemas/Id"}
            flow_name: {type: string}
            dataset_name: {type: string}
        error:
          type: object
          additionalProperties: false
          required: [fatal, exceptions]
          properties:
            fatal: {type: boolean}
            exceptions:
              type: array
              items:
                type: object
                additionalProperties: false
                required: [class_name, message]
                properties:
                  class_name: {type: string}
                  message: {type: string}
        details:
          description: One member, named as the event's type. docs/api.md lists what each holds.
          type: object
          minProperties: 1
          maxProperties: 1
          additionalProperties: {type: object}

    PipelineTask:
      type: object
      description: It may also have the members of an UpdateRequest, but for `cause` and `continuous`.
      required: [pipeline_id]
      properties:
        pipeline_id: {type: string, description: Or the pipeline's name.}
        full_refresh: {type: boolean}

    Task:
      type: object
      required: [pipeline_task]
      properties:
        task_key: {type: string, maxLength: 100}
        pipeline_task: {$ref: "#/components/schemas/PipelineTask"}
        depends_on:
          type: array
          items: {type: object, additionalProperties: false, required: [task_key], properties: {task_key: {type: string}}}
        run_if: {enum: [ALL_SUCCESS, ALL_DONE], default: ALL_SUCCESS}
        timeout_seconds: {type: integer, minimum: 0}

    RunRequest:
      type: object
      description: |
        Give `pipeline_task` or `tasks`. `new_cluster`, `existing_cluster_id`, `environments`, `environment_key`
        and a task's `description` are accepted and have no effect. Other members are refused unless empty.
      properties:
        run_name: {type: string, maxLength: 4096}
        idempotency_token: {type: string, maxLength: 64}
        timeout_seconds: {type: integer, minimum: 0}
        pipeline_task: {$ref: "#/components/schemas/PipelineTask"}
        tasks: {type: array, maxItems: 100, items: {$ref: "#/components/schemas/Task"}}
        queue: {type: object, properties: {enabled: {type: boolean, default: true}}}

    RunProgress:
      type: object
      required: [run_id, state, start_time, end_time, run_page_url]
      properties:
        run_id: {type: integer}
        start_time: {type: integer}
        end_time: {type: integer, description: 0 until it has ended.}
        timeout_seconds: {type: integer}
        run_page_url: {type: string}
        state:
          type: object
          additionalProperties: false
          required: [life_cycle_state, state_message]
          properties:
            life_cycle_state: {enum: [PENDING, BLOCKED, QUEUED, RUNNING, TERMINATED, SKIPPED]}
            result_state: {enum: [SUCCESS, FAILED, CANCELED, TIMEDOUT, UPSTREAM_FAILED]}
            state_message: {type: string}

    Run:
      $ref: "#/components/schemas/RunProgress"
      unevaluatedProperties: false
      required: [job_id, run_name, run_type, tasks]
      properties:
        job_id: {type: integer}
        run_name: {type: string}
        run_type: {const: SUBMIT_RUN}
        tasks:
          type: array
          items:
            allOf: [{$ref: "#/components/schemas/RunProgress"}, {$ref: "#/components/schemas/Task"}]
            unevaluatedProperties: false
            properties:
              update_id: {$ref: "#/components/schemas/Id"}

    Statement:
      type: object
      additionalProperties: false
      required: [statement_id, status]
      properties:
        statement_id: {$ref: "#/components/schemas/Id"}
        status:
          type: object
          additionalProperties: false
          required: [state]
          properties:
            state: {enum: [PENDING, RUNNING, SUCCEEDED, FAILED, CANCELED, CLOSED]}
            error:
              type: object
              additionalProperties: false
              required: [error_code, message]
              properties:
                error_code: {enum: [BAD_REQUEST, NOT_FOUND, ABORTED, DEADLINE_EXCEEDED, RESOURCE_EXHAUSTED, IO_ERROR, INTERNAL_ERROR]}
                message: {type: string}
        manifest:
          type: object
          additionalProperties: false
          required: [format, schema, total_row_count, total_chunk_count, truncated, chunks]
          properties:
            format: {const: JSON_ARRAY}
            schema:
              type: object
              additionalProperties: false
              required: [column_count, columns]
              properties:
                column_count: {type: integer}
                columns: {type: array, items: {$ref: "#/components/schemas/Column"}}
            total_row_count: {type: integer}
            total_chunk_count: {type: integer}
            truncated: {type: boolean}
            chunks:
              type: array
              items: {$ref: "#/components/schemas/ChunkInfo", unevaluatedProperties: false}
        result: {$ref: "#/components/schemas/Chunk"}

    Column:
      type: object
      additionalProperties: false
      required: [name, position, type_name, type_text]
      properties:
        name: {type: string}
        position: {type: integer}
        type_name: {type: string}
        type_text: {type: string}
        type_precision: {type: integer}
        type_scale: {type: integer}

    ChunkInfo:
      type: object
      required: [chunk_index, row_offset, row_count]
      properties:
        chunk_index: {type: integer}
        row_offset: {type: integer}
        row_count: {type: integer}

    Chunk:
      $ref: "#/components/schemas/ChunkInfo"
      unevaluatedProperties: false
      required: [data_array]
      properties:
        data_array: {type: array, items: {type: array, items: {type: [string, "null"]}}}
        next_chunk_index: {type: integer}
        next_chunk_internal_link: {type: string}
