function Unit return Integer is
   Level : constant Integer := 1;
begin
   Level := Level + 1;
   return Level;
end Unit;
