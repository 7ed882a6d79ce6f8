      * Read stock records from text, and rank them by value.
       IDENTIFICATION DIVISION.
       PROGRAM-ID. STOCK.

       DATA DIVISION.
       WORKING-STORAGE SECTION.
       01  DELIVERY           PIC X(80) VALUE
           "bolt,420,0.12,hinge,8,3.40,valve,15,21.75,washer,900,0.03".
       01  NEXT-COLUMN        PIC 99 VALUE 1.
       01  COUNT-TEXT         PIC X(8).
       01  PRICE-TEXT         PIC X(8).
       01  WAREHOUSE.
           05  ITEM OCCURS 4 TIMES INDEXED BY I.
               10  ITEM-NAME  PIC X(8).
               10  ITEM-COUNT PIC 9(4).
                   88  RUNNING-LOW VALUE 0 THRU 9.
               10  ITEM-WORTH PIC 9(6)V99.
       01  TOTAL-WORTH        PIC 9(7)V99 VALUE ZERO.
       01  SHOWN-WORTH        PIC ZZ,ZZ9.99.
       01  SHOWN-SHARE        PIC ZZZ9.9.

       PROCEDURE DIVISION.
       RANK-STOCK.
           PERFORM READ-ITEM VARYING I FROM 1 BY 1 UNTIL I > 4
           SORT ITEM ON DESCENDING KEY ITEM-WORTH
           PERFORM SHOW-ITEM VARYING I FROM 1 BY 1 UNTIL I > 4
           STOP RUN.

       READ-ITEM.
           UNSTRING DELIVERY DELIMITED BY "," OR SPACE
               INTO ITEM-NAME (I) COUNT-TEXT PRICE-TEXT
               WITH POINTER NEXT-COLUMN
           END-UNSTRING
           COMPUTE ITEM-COUNT (I) = FUNCTION NUMVAL (COUNT-TEXT)
           COMPUTE ITEM-WORTH (I) ROUNDED =
               ITEM-COUNT (I) * FUNCTION NUMVAL (PRICE-TEXT)
           ADD ITEM-WORTH (I) TO TOTAL-WORTH.

       SHOW-ITEM.
           MOVE ITEM-WORTH (I) TO SHOWN-WORTH
           COMPUTE SHOWN-SHARE ROUNDED =
               100 * ITEM-WORTH (I) / TOTAL-WORTH
           DISPLAY FUNCTION UPPER-CASE (ITEM-NAME (I))
               SHOWN-WORTH SHOWN-SHARE "%"
           IF RUNNING-LOW (I)
               DISPLAY "  ORDER MORE"
           END-IF.
