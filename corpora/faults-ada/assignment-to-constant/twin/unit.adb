function Unit return Integer is
   Level : Integer := 1;
begin
   Level := Level + 1;
   return Level;
end Unit;
