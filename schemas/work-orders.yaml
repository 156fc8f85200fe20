# yaml-language-server: $schema=dataset.schema.json
- {fieldName: order, dataType: STRING, opType: ENTITY_ID}
- {fieldName: opened, dataType: DATETIME, opType: TEMPORAL}
- {fieldName: site, dataType: STRING, opType: CATEGORICAL}
- {fieldName: priority, dataType: STRING, opType: ORDINAL, values: [low, medium, high]}
- {fieldName: hours, dataType: DOUBLE, opType: CONTINUOUS, range: {min: 0, max: 500}}
- fieldName: notes
  dataType: STRING
  opType: TEXT
  text:
    maxNGramSize: 2
    minDocumentFrequency: 0.01
    maxVocabSize: 500
- {fieldName: costly, dataType: BOOLEAN, opType: BOOLEAN}
