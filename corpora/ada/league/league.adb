--  Rank a league's teams from the results of their matches.
with Ada.Containers.Generic_Array_Sort;
with Ada.Float_Text_IO;
with Ada.Strings.Fixed;
with Ada.Strings.Unbounded; use Ada.Strings.Unbounded;
with Ada.Text_IO;

procedure League is
   type Team is record
      Name                   : Unbounded_String;
      Played, Points, Scored : Natural := 0;
   end record;
   type Table is array (Positive range <>) of Team;

   function Ahead (Left, Right : Team) return Boolean is
     (if Left.Points = Right.Points then Left.Scored > Right.Scored else Left.Points > Right.Points);

   procedure Sort is new Ada.Containers.Generic_Array_Sort (Positive, Team, Table, Ahead);

   function Named (Name : String) return Team is (Name => To_Unbounded_String (Name), others => <>);

   Teams : Table := (Named ("Otters"), Named ("Herons"), Named ("Badgers"));

   procedure Credit (Side : in out Team; Scored, Conceded : Natural) is
   begin
      Side.Played := Side.Played + 1;
      Side.Scored := Side.Scored + Scored;
      Side.Points := Side.Points + (if Scored > Conceded then 3 elsif Scored = Conceded then 1 else 0);
   end Credit;

   --  Score is written as "2-1", the home side first.
   procedure Play (Home, Away : Positive; Score : String) is
      Dash   : constant Positive := Ada.Strings.Fixed.Index (Score, "-");
      First  : constant Natural  := Natural'Value (Score (Score'First .. Dash - 1));
      Second : constant Natural  := Natural'Value (Score (Dash + 1 .. Score'Last));
   begin
      Credit (Teams (Home), First, Second);
      Credit (Teams (Away), Second, First);
   end Play;
begin
   Play (1, 2, "2-2");
   Play (2, 3, "0-1");
   Play (3, 1, "4-3");
   Sort (Teams);
   for Side of Teams loop
      Ada.Text_IO.Put (To_String (Head (Side.Name, 8)) & Natural'Image (Side.Points) & " points,");
      Ada.Float_Text_IO.Put (Float (Side.Scored) / Float (Side.Played), Fore => 2, Aft => 1, Exp => 0);
      Ada.Text_IO.Put_Line (" goals a match");
   end loop;
end League;
