paths:
  .github/workflows/measure.yml:
    ignore:
      # GitHub has these two since April 2026, and actionlint 1.7.12 does not know them.
      - property "workflow_(repository|sha)" is not defined
